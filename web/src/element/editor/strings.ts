/** The editor's words. They are part of the element's `strings`. */

const FORMATS: Record<string, string> = {
  email: "an email address, such as name@example.com",
  uri: "a full web address, such as https://example.com",
  hostname: "a host name, such as example.com",
  ipv4: "an IP address, such as 192.0.2.1",
  ipv6: "an IP address, such as 2001:db8::1",
  uuid: "an id such as 123e4567-e89b-12d3-a456-426614174000",
  date: "a date, such as 2030-01-31",
  "date-time": "a date and time, such as 2030-01-31T09:30:00Z",
  time: "a time with its zone, such as 09:30:00Z",
  duration: "a duration, such as P3D for three days",
};

const TYPES: Record<string, string> = {
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  array: "List",
};

const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const EDITOR_STRINGS = {
  save: "Save",
  saving: "Saving…",
  savedEarlier: "Saved. What you typed since then is not saved yet.",
  withdrawing: "Taking back your edit…",
  notWithdrawn: "Your edit had already been saved, and could not be taken back.",
  editedElsewhere: "This was just edited in another tab. What you typed here is kept.",

  request: "This request",
  optional: "optional",
  optionYes: "Yes",
  optionNo: "No",
  optionUnset: "Not set",
  noValue: "No value",
  moreFields: (count: number) => `Show ${counted(count, "more field")}`,
  item: (label: string, number: number) => `${label} ${number}`,
  addItem: "Add",
  addItemTo: (label: string) => `Add to ${label}`,
  removeItem: (label: string) => `Remove ${label}`,
  fillIn: "Fill in",
  leaveOut: "Leave out",
  newField: "Name of a new field",
  formOf: (label: string) => `Kind of ${label}`,
  formNamed: (type: string, number: number) => TYPES[type] ?? `Kind ${number}`,
  presentValue: (value: string) => `Now: ${value}`,
  defaultValue: (value: string) => `If not set: ${value}`,
  localTime: (zone: string) => `In your time zone, ${zone}`,

  missing: (label: string) => `${label} is required.`,
  missingOne: (labels: string[]) => `Fill in ${labels.join(" or ")}.`,
  notJson: (label: string) => `${label} is not valid JSON.`,
  notNumber: (label: string) => `${label} must be a number.`,
  notWhole: (label: string) => `${label} must be a whole number.`,
  notDate: (label: string) => `${label} is not a complete date.`,
  notChoice: (label: string) => `${label} must be one of the choices.`,
  notAllowed: (label: string) => `${label} is not allowed as it is now.`,
  notInPath: (label: string) =>
    `${label} cannot be part of a web address. Check it for stray dots, slashes, spaces, ? and #.`,
  tooManyDigits: (label: string) => `${label} has too many digits to be sent exactly.`,
  tooLong: (label: string) => `${label} is too long.`,
  strayCharacter: (label: string, character: string) =>
    `${label} cannot contain ${character === " " ? "a space" : `“${character}”`}.`,
  wrongForm: (label: string, example?: string) =>
    `${label} is not written in the expected way.${example ? ` An example: ${example}` : ""}`,
  wrongFormat: (label: string, format: string) =>
    `${label} must be ${FORMATS[format] ?? "written in another way"}.`,
  minimum: (label: string, limit: number) => `${label} must be at least ${limit}.`,
  maximum: (label: string, limit: number) => `${label} must be at most ${limit}.`,
  exclusiveMinimum: (label: string, limit: number) => `${label} must be more than ${limit}.`,
  exclusiveMaximum: (label: string, limit: number) => `${label} must be less than ${limit}.`,
  multipleOf: (label: string, step: number) => `${label} must be a multiple of ${step}.`,
  minLength: (label: string, limit: number) =>
    `${label} needs at least ${counted(limit, "character")}.`,
  maxLength: (label: string, limit: number) =>
    `${label} can have at most ${counted(limit, "character")}.`,
  minItems: (label: string, limit: number) => `${label} needs at least ${counted(limit, "item")}.`,
  maxItems: (label: string, limit: number) =>
    `${label} can have at most ${counted(limit, "item")}.`,
  minProperties: (label: string, limit: number) =>
    `${label} needs at least ${counted(limit, "field")} filled in.`,
  maxProperties: (label: string, limit: number) =>
    `${label} can have at most ${counted(limit, "field")} filled in.`,
  uniqueItems: (label: string) => `${label} has the same item twice.`,
};

export type EditorStrings = typeof EDITOR_STRINGS;
