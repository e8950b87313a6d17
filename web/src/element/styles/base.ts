import { css } from "lit";

/** The theme and the controls. Light or dark follows the page's `color-scheme`. */
export const baseStyles = css`
  :host {
    --_background: var(--sayso-background, light-dark(#ffffff, #15171c));
    --_surface: var(--sayso-surface, light-dark(#f3f4f7, #22252d));
    --_text: var(--sayso-text, light-dark(#1a1d24, #e9ebf0));
    --_muted: var(--sayso-muted, light-dark(#596070, #a3aab8));
    --_border: var(--sayso-border, light-dark(#dfe2e8, #333843));
    --_accent: var(--sayso-accent, light-dark(#2f54d4, #93adff));
    --_on-accent: var(--sayso-on-accent, light-dark(#ffffff, #10131a));
    --_danger: var(--sayso-danger, light-dark(#b8241c, #ff9a90));
    --_warning: var(--sayso-warning, light-dark(#855200, #f0c069));
    --_success: var(--sayso-success, light-dark(#14713d, #72d69b));
    --_radius: var(--sayso-radius, 12px);
    --_mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
    --_tone: var(--_accent);

    display: flex;
    flex-direction: column;
    box-sizing: border-box;
    height: 100%;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
    background: var(--_background);
    color: var(--_text);
    font-family: var(--sayso-font, system-ui, sans-serif);
    font-size: var(--sayso-font-size, 0.9375rem);
    line-height: 1.5;
    text-align: start;
  }
  :host([hidden]), [hidden] { display: none !important; }
  * { box-sizing: border-box; scrollbar-width: thin; }
  p, h2, dl, dd { margin: 0; }
  code, .json { font-family: var(--_mono); font-size: 0.9em; }
  small, .quiet { color: var(--_muted); font-size: 0.875em; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: 2px; }

  button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 0.4em;
    min-height: 2.4em;
    padding: 0.3em 1em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 0.7);
    background: var(--_background);
    color: inherit;
    font: inherit;
    font-size: 0.9333em;
    font-weight: 500;
    cursor: pointer;
  }
  button:hover:enabled { background: var(--_surface); }
  button:disabled, button[aria-disabled] { opacity: 0.5; cursor: default; }
  button.primary, button.strong { border-color: transparent; background: var(--_tone); color: var(--_on-accent); }
  button.strong { --_tone: var(--_text); color: var(--_background); }
  :is(button.primary, button.strong):hover:enabled { background: color-mix(in srgb, var(--_tone) 85%, var(--_text)); }
  button.plain { padding-inline: 0.6em; border-color: transparent; background: none; color: var(--_muted); }
  button.round { flex: none; width: 2.4em; padding: 0; border-radius: 50%; }
  button.link { min-height: 1.75em; padding: 0; border: 0; background: none; color: var(--_accent); text-align: start; }
  button.link:hover:enabled { background: none; text-decoration: underline; }
  input, select, textarea { color: inherit; font: inherit; accent-color: var(--_accent); }
  ::placeholder { color: var(--_muted); opacity: 1; }

  /* A browser's own bar has a grey track, which hides the filled part on a dark page. */
  progress { appearance: none; height: 0.4em; overflow: hidden; border: 0; border-radius: 0.2em; background: var(--_border); forced-color-adjust: none; }
  ::-webkit-progress-bar { background: none; }
  ::-webkit-progress-value { background: var(--_accent); }
  ::-moz-progress-bar { background: var(--_accent); }

  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }

  .icon {
    flex: none;
    width: 1.25em;
    height: 1.25em;
    fill: none;
    stroke: currentColor;
    stroke-width: 2;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .icon-stop { fill: currentColor; }
  .icon-spinner { animation: spin 0.9s linear infinite; }
  @keyframes spin { to { rotate: 1turn; } }

  .problem {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 0.75em;
    padding: 0.55em 0.85em;
    border-radius: calc(var(--_radius) * 0.7);
    background: color-mix(in srgb, var(--_danger) 9%, var(--_background));
    color: var(--_danger);
    font-size: 0.9333em;
    overflow-wrap: anywhere;
  }
  .problem button { flex: none; color: var(--_text); }

  @media (pointer: coarse) {
    /* Below 16px, iOS zooms in on a focused input. */
    :host { font-size: var(--sayso-font-size, 1rem); }
    button { min-height: 2.9em; }
    button.round { width: 2.9em; }
  }
  @media (prefers-reduced-motion: reduce) {
    * { animation: none !important; transition: none !important; }
  }
`;
