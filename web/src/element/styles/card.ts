import { css } from "lit";

export const cardStyles = css`
  .card { border: 1px solid var(--_border); border-radius: var(--_radius); overflow-wrap: anywhere; }
  .card.waiting { display: flex; flex-direction: column; gap: 0.65em; padding: 0.85em 1em 1em; box-shadow: 0 2px 10px #0000000f; }
  .card.read { --_risk: var(--_muted); }
  .card.write { --_risk: var(--_warning); }
  .card.destructive { --_risk: var(--_danger); --_tone: var(--_danger); }
  .card.destructive.waiting { border-color: var(--_danger); --_card: color-mix(in srgb, var(--_danger) 4%, var(--_background)); background: var(--_card); }

  /* The head stays in sight for as long as any of its card is. At the card's end it covers Approve. */
  .card-head {
    position: sticky;
    top: 0;
    z-index: 1;
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.25em 0.6em;
    margin: -0.5em -0.4em -0.3em;
    padding: 0.5em 0.4em 0.3em;
    background: var(--_card, var(--_background));
  }
  .card-head .title { flex: 1 1 8em; overflow: clip; line-height: 1.35; }
  .card.waiting :is(button, input, select, textarea, summary) { scroll-margin-top: 6em; }
  .tool { font-weight: 600; }
  .risk {
    display: inline-flex;
    align-items: center;
    gap: 0.35em;
    margin-inline-start: auto;
    padding: 0.15em 0.65em;
    border-radius: 1em;
    background: color-mix(in srgb, var(--_risk) 11%, var(--_background));
    color: var(--_risk);
    font-size: 0.8em;
    font-weight: 600;
  }
  .description { margin-top: -0.35em; color: var(--_muted); font-size: 0.9333em; }

  .arguments { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); align-items: baseline; gap: 0.35em 1em; }
  :not(dd) > .arguments { padding: 0.65em 0.8em; border-radius: calc(var(--_radius) * 0.7); background: var(--_surface); font-size: 0.9333em; }
  .arguments dt { color: var(--_muted); }
  .arguments dd:has(> dl) { grid-column: 1 / -1; padding-inline-start: 0.8em; border-inline-start: 2px solid var(--_border); }
  .result { grid-template-columns: minmax(0, 1fr); }
  /* Stacked accents must not spill over their neighbours. */
  .value { display: block; overflow: clip; white-space: pre-wrap; }
  .invisible {
    margin-inline: 0.1em;
    padding: 0 0.25em;
    border: 1px solid;
    border-radius: 0.3em;
    background: none;
    color: var(--_warning);
    font: 0.75em var(--_mono);
    direction: ltr;
    unicode-bidi: isolate;
    white-space: nowrap;
  }

  .actions { display: flex; flex-wrap: wrap; gap: 0.5em; }
  .actions:has(.more) > :nth-child(2) { margin-inline-end: auto; }
  .more { display: flex; margin-inline: -0.55em; }
  .more button { padding-inline: 0.55em; font-size: 0.875em; }
  .always { display: flex; align-items: center; gap: 0.5em; color: var(--_muted); font-size: 0.9333em; }
  .always input { width: 1.1em; height: 1.1em; margin: 0; }
  .card form { display: grid; gap: 0.7em; }
  .field { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.2em 0.5em; }
  .field > :first-child { font-size: 0.9333em; font-weight: 500; }
  .field input {
    width: 100%;
    padding: 0.4em 0.6em;
    border: 1px solid color-mix(in srgb, var(--_muted) 60%, var(--_background));
    border-radius: calc(var(--_radius) * 0.6);
    outline-offset: -1px;
    background: var(--_background);
  }

  summary { display: flex; align-items: center; gap: 0.55em; padding: 0.55em 0.8em; border-radius: var(--_radius); color: var(--_state, var(--_muted)); font-size: 0.9333em; cursor: pointer; }
  summary::-webkit-details-marker { display: none; }
  summary .tool { color: var(--_text); font-weight: 500; }
  .status { flex: none; margin-inline-start: auto; font-size: 0.9333em; }
  .icon-chevron { width: 1em; color: var(--_muted); transition: rotate 0.15s; }
  [open] > summary .icon-chevron, [aria-expanded="true"] > .icon-chevron { rotate: 90deg; }
  :is(.card, .line).ok { --_state: var(--_success); }
  :is(.card, .line).error { --_state: var(--_danger); }
  :is(.card, .line):is(.unknown, .not-restored) { --_state: var(--_warning); }
  :is(.card, .line).undone { --_state: var(--_muted); }
  .details { display: grid; gap: 0.5em; padding: 0 0.8em 0.8em; }
  .note { color: var(--_state, var(--_muted)); font-size: 0.875em; }
  details + .note { padding: 0 0.85em 0.7em; }
  .queued { display: grid; gap: 0.5em; padding: 0 0.85em 0.8em; }
  .waiting slot { display: block; }
  .card.waiting > .note { color: var(--_warning); }

  .row-name { min-width: 0; }
  .row-name .object { color: var(--_muted); font-weight: 400; }
  .about { margin-block: -0.3em; }
  .about summary { width: fit-content; gap: 0.2em; padding: 0.25em 0; border-radius: 0.3em; font-size: 0.85em; }
  sayso-chat-follow-up { display: flex; flex-wrap: wrap; gap: 0 1.25em; margin-top: -0.3em; padding: 0 0.8em 0.45em; }
  sayso-chat-follow-up button { gap: 0.55em; }
  sayso-chat-follow-up p { width: 100%; }
  .own-turn { display: flex; align-items: center; gap: 0.5em; margin-top: 0.6em; color: var(--_muted); font-size: 0.875em; }
  .own-turn::before, .own-turn::after { content: ""; flex: 1; border-top: 1px solid var(--_border); }
`;
