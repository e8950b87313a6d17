import { css } from "lit";

export const editorStyles = css`
  sayso-chat-editor, sayso-chat-editor form { display: grid; gap: 0.7em; }
`;
