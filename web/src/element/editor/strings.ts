/** The editor's words. They are part of the element's `strings`. */

export const EDITOR_STRINGS = {
  save: "Save",
  optional: "optional",
  notJson: (label: string) => `${label} is not valid JSON.`,
  notNumber: (label: string) => `${label} must be a number.`,
};
