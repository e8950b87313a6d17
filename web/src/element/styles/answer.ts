import { css } from "lit";

export const answerStyles = css`
  .answer { overflow-wrap: anywhere; }
  .answer :is(p, ul, ol, .code, blockquote, h3, hr, .table) { margin: 0 0 0.65em; }
  .answer :last-child:not(.table *) { margin-bottom: 0; }
  .answer h3 { margin-bottom: 0.3em; font-size: 1.05em; }
  .answer :is(ul, ol) { padding-inline-start: 1.5em; }
  .answer li + li { margin-top: 0.2em; }
  .answer code { padding: 0.1em 0.3em; border-radius: 0.3em; background: var(--_surface); }
  .code { position: relative; }
  .code sayso-chat-copy { position: absolute; top: 0.25em; right: 0.25em; font-size: 0.875em; }
  .answer pre { margin: 0; padding: 0.7em 2.75em 0.7em 0.85em; border-radius: calc(var(--_radius) * 0.7); background: var(--_surface); white-space: pre-wrap; }
  .answer pre code { padding: 0; }
  .answer blockquote { padding-inline-start: 0.85em; border-inline-start: 3px solid var(--_border); color: var(--_muted); }
  .answer hr { border: 0; border-top: 1px solid var(--_border); }

  /* Links and marks take no room of their own, so they arrive without moving a word. */
  .answer a { color: var(--_accent); text-decoration-thickness: 1px; text-underline-offset: 0.18em; }
  .not-found { text-decoration: underline dotted var(--_warning) 2px; text-underline-offset: 0.2em; cursor: help; }

  /* This note does take room, so that the real host is seen without a pointer. */
  .answer a[part~="unchecked"] { color: inherit; text-decoration-style: dashed; unicode-bidi: isolate; }
  .unchecked-note { padding: 0 0.35em; border: 1px solid; border-radius: 0.35em; color: var(--_warning); font-size: 0.8667em; -webkit-box-decoration-break: clone; box-decoration-break: clone; }

  sayso-chat-feedback { display: grid; gap: 0.6em; }
  .answer-buttons { display: flex; margin: -0.6em -0.5em -0.5em; font-size: 0.875em; }
  .answer-buttons [aria-pressed="true"] { color: var(--_accent); }
  .answer-buttons [aria-pressed="true"] .icon { fill: currentColor; fill-opacity: 0.35; }
  .feedback { display: grid; justify-items: start; gap: 0.2em; }
  .feedback form { display: grid; gap: 0.6em; width: 100%; margin-top: 0.3em; }
  .feedback .note { padding-inline-start: 0.7em; border-inline-start: 3px solid var(--_border); font-size: 0.9333em; overflow-wrap: anywhere; }

  .table { overflow-x: auto; overflow-wrap: normal; }
  table { border-collapse: collapse; font-size: 0.9333em; }
  th, td { padding: 0.35em 0.7em; border-bottom: 1px solid var(--_border); text-align: start; }
  /* By the row's direction, which a cell's own may differ from. */
  tr:dir(ltr) > :first-child { padding-left: 0; }
  tr:dir(rtl) > :first-child { padding-right: 0; }
  .center { text-align: center; }
  .right { text-align: right; }
`;
