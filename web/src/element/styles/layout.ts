import { css } from "lit";

export const layoutStyles = css`
  .header {
    display: flex;
    align-items: center;
    gap: 0.15em;
    padding: 0.5em;
    padding-inline-start: 1em;
    border-bottom: 1px solid var(--_border);
  }
  .header h2 { flex: 1; font-size: 1em; font-weight: 600; }
  .header [aria-expanded="true"] { background: var(--_surface); color: var(--_text); }
  .connection {
    padding: 0.35em 0.75em;
    background: var(--_surface);
    color: var(--_muted);
    font-size: 0.875em;
    text-align: center;
    text-wrap: balance;
  }
  .connection .icon { margin-inline-end: 0.5em; vertical-align: -0.25em; }
  [part~="connection"].problem { border-radius: 0; }

  .panel { position: relative; outline: 0; }
  .panel, .chat, .stage, sayso-chat-conversations { display: flex; flex: 1; flex-direction: column; min-height: 0; }
  .stage { position: relative; }
  .scroller { display: flex; flex: 1; flex-direction: column; overflow-y: auto; overscroll-behavior: contain; outline-offset: -2px; }
  .content, sayso-chat-composer { width: 100%; max-width: 48em; margin-inline: auto; }
  .content { display: flex; flex: 1 0 auto; flex-direction: column; padding: 1em; }
  .log { display: flex; flex-direction: column; gap: 0.75em; }
  .older { align-self: center; margin-bottom: 0.75em; }
  .latest { position: absolute; z-index: 2; bottom: 0.75em; align-self: center; box-shadow: 0 2px 8px #0003; }
  .approve-reads { align-self: start; }

  .message {
    align-self: end;
    max-width: 85%;
    padding: 0.5em 0.9em;
    border-radius: calc(var(--_radius) * 1.4);
    border-end-end-radius: calc(var(--_radius) * 0.35);
    background: color-mix(in srgb, var(--_accent) 13%, var(--_background));
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .message:not(:first-child) { margin-top: 0.6em; }
  .message.sending { color: var(--_muted); }

  .thinking { display: flex; align-items: center; gap: 0.25em; margin-top: 0.75em; color: var(--_muted); }
  .thinking i { width: 0.35em; height: 0.35em; border-radius: 50%; background: currentColor; animation: pulse 1.2s infinite; }
  .thinking i:nth-child(2) { animation-delay: 0.15s; }
  .thinking i:nth-child(3) { margin-inline-end: 0.35em; animation-delay: 0.3s; }
  @keyframes pulse { 50% { opacity: 0.25; } }

  .welcome { display: grid; justify-items: center; gap: 0.3em; margin-block: auto; padding: 1em 0.5em; text-align: center; }
  .welcome > .icon { width: 2.4em; height: 2.4em; color: var(--_accent); stroke-width: 1.5; }
  .welcome .quiet { max-width: 22em; text-wrap: balance; }
  .greeting { font-size: 1.25em; font-weight: 600; }
  .suggestions { display: flex; flex-wrap: wrap; justify-content: center; gap: 0.5em; margin-top: 1em; }
  .suggestions button { border-radius: calc(var(--_radius) * 1.6); font-weight: 400; }

  .allowances {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.4em;
    width: 100%;
    /* As wide as the composer, although its smaller text makes its em smaller. */
    max-width: calc(48em / 0.875);
    margin-inline: auto;
    padding: 0.4em 1em;
    color: var(--_muted);
    font-size: 0.875em;
  }
  .allowances button { min-height: 2em; padding: 0 0.4em 0 0.7em; color: var(--_text); }

  sayso-chat-composer { display: grid; gap: 0.5em; padding: 0.25em 0.75em max(0.75em, env(safe-area-inset-bottom)); }
  .composer {
    display: flex;
    align-items: end;
    gap: 0.35em;
    padding: 0.35em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.9);
    box-shadow: 0 1px 4px #0000000d;
  }
  .composer:has(textarea:focus) { border-color: var(--_accent); outline: 1px solid var(--_accent); }
  .composer .plain + textarea { padding-inline-start: 0; }
  .composer textarea { flex: 1; align-self: center; min-width: 0; max-height: 10em; padding: 0.35em 0.65em; border: 0; outline: 0; background: none; resize: none; }
  .composer.empty .primary { background: var(--_surface); color: var(--_muted); }

  .conversations { flex: 1; padding: 0.5em; overflow-y: auto; outline: 0; }
  .conversations > .quiet { padding: 2em; text-align: center; }
  .conversations ul { margin: 0; padding: 0; }
  .conversations li { display: flex; align-items: center; gap: 0.35em; margin-bottom: 0.15em; }
  .label { display: grid; flex: 1; justify-content: stretch; gap: 0; min-width: 0; padding: 0.5em 0.65em; border: 0; font-size: 1em; font-weight: 400; text-align: start; }
  .label bdi { overflow-wrap: anywhere; }
  .waits { margin-inline-start: 0.4em; color: var(--_warning); font-weight: 600; white-space: nowrap; }
  .conversations input { width: 100%; min-width: 0; padding: 0.45em 0.65em; border: 1px solid var(--_border); border-radius: calc(var(--_radius) * 0.7); background: none; outline-offset: -1px; }
  .conversations > input { margin-bottom: 0.5em; }
  .further { display: flex; margin-inline: auto; }
  .renaming { display: flex; flex: 1; gap: 0.35em; min-width: 0; padding-block: 0.5em; }
  .label[aria-current="true"] { background: var(--_surface); }
  .erasing { --_tone: var(--_danger); }
  .erasing small { color: var(--_danger); }
`;
