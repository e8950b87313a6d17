import { css } from "lit";

export const batchStyles = css`
  .batch { position: relative; }
  .batch .card-head .title { flex: 0 1 auto; }
  .batch .card-head { margin: -0.5em 0 0; padding: 0.5em 0; border-bottom: 1px solid var(--_border); }
  .batch .description { margin-top: 0; }
  .card-head + .batch-body { margin-top: calc(-0.65em - 1px); }
  .count { color: var(--_muted); font-weight: 500; white-space: nowrap; }
  .place { display: inline-block; flex: none; min-width: 1.6em; margin-inline-end: 0.4em; padding: 0 0.35em; border: 1px solid var(--_border); border-radius: 1em; color: var(--_muted); font-size: 0.8em; font-weight: 500; text-align: center; }
  .card-head .place { margin: 0; }
  .batch-body { display: grid; gap: 0.65em; }
  .batch:not(.waiting) > .batch-body { padding: 0 0.8em 0.6em; }
  .shared { display: grid; gap: 0.2em; }

  button.opener { flex: 1; justify-content: start; gap: 0.55em; min-width: 0; padding: 0.45em 0; border: 0; background: none; font-weight: 400; text-align: start; }
  button.opener:hover:enabled { background: none; }
  .batch > button.opener { width: 100%; padding: 0.55em 0.8em; border-radius: var(--_radius); color: var(--_state, var(--_muted)); }
  .batch > .opener .tool { color: var(--_text); font-weight: 500; }
  .batch > .opener .row-name { flex: 1; }
  .account { display: block; font-size: 0.9333em; }

  .lines { margin: 0; padding: 0; border-bottom: 1px solid var(--_border); list-style: none; }
  .batch:not(.waiting) .lines { border-bottom: 0; }
  .lines > li { border-top: 1px solid var(--_border); }
  .line { --_state: var(--_muted); display: grid; grid-template-columns: 1.9em minmax(0, 1fr); outline-offset: -2px; }
  .tick { display: flex; padding-top: 0.6em; color: var(--_state); }
  label.tick { margin-inline-start: -0.8em; padding-inline-start: 0.8em; cursor: pointer; }
  .tick input { width: 1.15em; height: 1.15em; margin: 0; accent-color: var(--_tone); }
  .tick .icon { font-size: 0.9333em; }
  .line > .opener { align-items: start; }
  .line > .opener > .icon { margin-top: 0.15em; }
  .line .row-name { flex: 1; overflow: clip; }
  .line .row-name .object, .line .tool { display: inline; color: var(--_text); font-weight: 500; }
  .line.unticked .row-name :is(.object, .tool) { color: var(--_muted); font-weight: 400; }
  .line .status { margin: 0; color: var(--_state); font-size: 0.875em; }
  .line-body { display: grid; grid-column: 2; gap: 0.5em; }
  .line-body:has(> :not(.view, slot), .view > :not(slot)), .line.custom .line-body { padding-bottom: 0.6em; }
  .line-body:not(.open) > :is(.view, slot):not(.custom *) { position: absolute; }
  .line-body sayso-chat-follow-up { padding: 0; }
  .brief { display: block; font-size: 0.9333em; }
  .brief .key { color: var(--_muted); }
  .brief .value { display: inline; white-space: normal; }
  .pair { display: inline-block; }
  .pair:has(~ .pair) { margin-inline-end: 0.6em; }

  .progress { display: flex; align-items: center; gap: 0.75em; color: var(--_muted); font-size: 0.9333em; }
  .batch:not(.waiting) > .progress { padding: 0 0.85em 0.7em; }
  .progress progress { flex: 1; min-width: 0; }
  .failures { display: grid; gap: 0.3em; margin: 0; padding: 0 0.85em 0.6em; padding-inline-start: 2.6em; font-size: 0.9333em; list-style: none; }
  .failures .object { display: inline; }
  .failures .note { font-size: 0.9333em; }
  .confirm { display: grid; gap: 0.6em; outline: 0; }
  .confirm button:first-child { min-width: 8em; }
  .confirm > p { color: var(--_danger); font-weight: 600; }
  .batch:not(.waiting) > .problem { margin: 0 0.8em 0.7em; }

  /* "Run all reads" would overrule a line that the user has unticked. */
  .log:has(.batch.read .line.unticked) .approve-reads { display: none; }
`;
