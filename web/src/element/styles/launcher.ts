import { css } from "lit";

export const launcherStyles = css`
  :host([launcher]) {
    position: fixed;
    z-index: 1000;
    inset-block-end: max(1rem, env(safe-area-inset-bottom));
    inset-inline-end: 1rem;
    height: auto;
    overflow: visible;
    background: none;
  }
  button.launcher { position: relative; width: 3.75em; height: 3.75em; padding: 0; border-radius: 50%; box-shadow: 0 4px 16px #0004; }
  .launcher .icon { width: 1.75em; height: 1.75em; }
  .dot { position: absolute; inset-block-start: 0; inset-inline-end: 0; width: 1.15em; height: 1.15em; border: 2px solid var(--_background); border-radius: 50%; background: var(--_danger); }

  :host([launcher]) .panel {
    flex: none;
    width: min(26rem, 100vw - 2rem);
    height: min(44rem, 100dvh - 2rem);
    overflow: hidden;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.3);
    background: var(--_background);
    box-shadow: 0 8px 32px #0003;
  }

  @media (width < 480px), (height < 480px) {
    :host([launcher][open]) { inset: 0; }
    :host([launcher]) .panel { width: 100%; height: 100%; border: 0; border-radius: 0; }
  }
`;
