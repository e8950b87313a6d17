import { css } from "lit";

export const fileStyles = css`
  .files { display: flex; flex-wrap: wrap; gap: 0.4em; min-width: 0; margin: 0; padding: 0; list-style: none; }
  .log > .files { justify-content: end; margin-top: -0.35em; }
  sayso-chat-composer > .files { max-height: 30dvh; overflow-y: auto; }
  .file {
    position: relative;
    display: flex;
    align-items: center;
    gap: 0.5em;
    max-width: 100%;
    padding: 0.3em;
    overflow: hidden;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 0.8);
    background: var(--_background);
  }
  sayso-chat-thumbnail { display: grid; flex: none; place-items: center; width: 2.75em; height: 2.75em; overflow: hidden; border-radius: calc(var(--_radius) * 0.5); background: var(--_surface); color: var(--_muted); }
  sayso-chat-thumbnail canvas { width: 100%; height: 100%; }
  .file-name { display: grid; justify-items: start; min-width: 0; padding-inline-end: 0.4em; font-size: 0.9333em; line-height: 1.3; overflow-wrap: anywhere; }
  .file progress { position: absolute; inset: auto 0 0; width: 100%; height: 0.2em; }

  .drop {
    position: absolute;
    z-index: 3;
    inset: 0.5em;
    display: grid;
    place-items: center;
    border: 2px dashed var(--_accent);
    border-radius: var(--_radius);
    background: color-mix(in srgb, var(--_background) 90%, transparent);
    color: var(--_accent);
    font-weight: 600;
    pointer-events: none;
  }
`;
