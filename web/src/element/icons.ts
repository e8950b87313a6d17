import { html } from "lit";

const PATHS = {
  send: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  stop: "M7 7h10v10H7z",
  plus: "M12 5v14M5 12h14",
  list: "M4 7h16M4 12h16M4 17h10",
  close: "M7 7l10 10M17 7L7 17",
  check: "M5 12.5l4.5 4.5L19 7.5",
  chevron: "M9 6l6 6-6 6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  warning: "M12 4l9.5 16h-19zM12 10v4M12 17v.1",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  play: "M8 5l11 7-11 7z",
  dash: "M6 12h12",
  clock: "M12 4a8 8 0 100 16 8 8 0 000-16zM12 8v4l2.5 2",
  spinner: "M12 4a8 8 0 108 8",
  copy: "M9 9h11v11H9zM15 9V4H4v11h5",
  thumbsUp: "M3 11h4v9H3zM7 11l4-8a2.5 2.5 0 012.5 3L13 9h6a2 2 0 012 2.4l-1.4 7a2 2 0 01-2 1.6H7",
  thumbsDown:
    "M21 13h-4V4h4zM17 13l-4 8a2.5 2.5 0 01-2.5-3l.5-3H5a2 2 0 01-2-2.4l1.4-7A2 2 0 016.4 4H17",
  clip: "M17 7v9a5 5 0 01-10 0V6.5a3.3 3.3 0 016.6 0V15.5a1.6 1.6 0 01-3.2 0V8",
  file: "M6 3h8l4 4v14H6zM14 3v4h4M9 13h6M9 17h4",
  bubble: "M4 5h16v12H11l-5 4v-4H4zM9 11l2 2 4-4",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName) {
  return html`<svg class="icon icon-${name}" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${PATHS[name]}></path>
  </svg>`;
}
