import { css } from "lit";

/** Old and new values, and what a card says of its object. */
export const previewStyles = css`
  .object { display: block; overflow: clip; width: fit-content; }
  .card.waiting > .object { margin-top: -0.3em; }
  .object-details { display: grid; gap: 0.2em; }
  .reading { display: flex; align-items: center; gap: 0.5em; }
  .card.waiting > .reading { min-height: 1.7em; margin-top: -0.3em; }

  .minor, .id, .absent, .arrow { color: var(--_muted); }
  .short { white-space: pre-wrap; }
  .arguments dd { overflow: clip; overflow-clip-margin: 4px; }
  .arrow, :not(.diff) > :is(del, ins) { display: inline-block; baseline-source: first; }
  .arguments dd:has(> .diff) { grid-column: 1 / -1; margin-top: -0.3em; }
  .arrow:dir(rtl) { scale: -1 1; }
  .tag { padding: 0 0.5em; border: 1px solid var(--_border); border-radius: 1em; color: var(--_muted); font-size: 0.85em; white-space: nowrap; }
  .item:has(~ .item)::after { content: ","; color: var(--_muted); }

  /* What goes is struck through and what comes is underlined, so that neither rests on colour. */
  del, ins { padding: 0 0.2em; border-radius: 0.25em; color: var(--_text); box-decoration-break: clone; }
  del { background: color-mix(in srgb, var(--_danger) 13%, transparent); text-decoration-color: var(--_danger); }
  ins { background: color-mix(in srgb, var(--_success) 15%, transparent); text-decoration-color: var(--_success); text-underline-offset: 0.2em; }
  :is(del, ins) :is(.id, .absent, .invisible) { color: inherit; }
  del:has(> .absent) { padding: 0; background: none; color: var(--_muted); text-decoration: none; }
  .diff del + ins { margin-inline-start: 0.15em; }

  .notice {
    display: flex;
    gap: 0.5em;
    padding: 0.5em 0.7em;
    border-radius: calc(var(--_radius) * 0.7);
    background: color-mix(in srgb, var(--_warning) 11%, var(--_background));
    font-size: 0.9em;
  }
  .notice > .icon { margin-top: 0.1em; color: var(--_warning); }
  .notice button.link { font-size: 1em; text-decoration: underline; }
`;
