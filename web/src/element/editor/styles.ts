import { css } from "lit";

export const editorStyles = css`
  sayso-chat-editor, sayso-chat-editor form, .edit-fields { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.7em; }
  sayso-chat-editor fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
  sayso-chat-editor fieldset:disabled { opacity: 0.6; }
  sayso-chat-editor .actions { align-items: center; }
  sayso-chat-editor :is(input:not([type="checkbox"]), select, textarea) {
    width: 100%;
    min-width: 0;
    padding: 0.4em 0.6em;
    border: 1px solid color-mix(in srgb, var(--_muted) 60%, var(--_background));
    border-radius: calc(var(--_radius) * 0.6);
    outline-offset: -1px;
    background: var(--_background);
    scroll-margin-block: 4em;
  }
  sayso-chat-editor textarea { max-height: 14em; field-sizing: content; resize: vertical; }
  sayso-chat-editor [type="checkbox"] { flex: none; align-self: center; width: 1.1em; height: 1.1em; margin: 0; }
  sayso-chat-editor :is(input, select, textarea)[aria-invalid][id] { border-color: var(--_danger); outline-color: var(--_danger); }

  .edit-field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.2em; }
  .edit-field-head { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.5em; }
  .edit-field .edit-label { font-size: 0.9333em; font-weight: 500; }
  /* An item's label is for screen readers. Its list has the one that is seen. */
  .edit-item .edit-label { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .edit-item { position: relative; }
  .edit-field .edit-tick { display: inline-flex; align-items: center; gap: 0.4em; min-height: 1.75em; }
  .edit-field .edit-aside { margin-inline-start: auto; color: var(--_muted); font-size: 0.875em; font-weight: 400; }
  .edit-field .edit-aside + .edit-aside { margin-inline-start: 0.5em; }
  .edit-hints { display: grid; }
  .edit-hints:not(:has(small)) { display: none; }
  .edit-fault { color: var(--_danger); font-size: 0.875em; font-weight: 500; }
  .edit-fields > button { justify-self: start; }
  .edit-row { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: start; gap: 0.3em; }
  .edit-field[data-kind="group"] > .edit-fields { padding-inline-start: 0.8em; border-inline-start: 2px solid var(--_border); }
  .edit-field[data-kind="list"] > .edit-fields { gap: 0.3em; }
  .edit-field[data-kind="choices"] > .edit-fields { display: flex; flex-wrap: wrap; gap: 0 1.1em; }
`;
