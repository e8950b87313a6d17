/** Between an API's dates and what a date input holds, which is the user's local time. Pure. */

const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_TIME = /^\d{4}-\d\d-\d\d([Tt ])\d\d:\d\d:\d\d(\.\d+)?([Zz]|([+-])(\d\d):(\d\d))$/;
const MINUTE_MS = 60_000;

/** Whether a date input can show it. */
export function isMoment(text: string, format: "date" | "date-time"): boolean {
  const isWellFormed = (format === "date" ? DATE : DATE_TIME).test(text);
  return isWellFormed && !text.startsWith("0000") && !Number.isNaN(instantOf(text));
}

export function toLocal(dateTime: string): string {
  const instant = instantOf(dateTime);
  return clockAt(instant, -new Date(instant).getTimezoneOffset()).replace(/:00$/, "");
}

/** The same instant, with the offset and the precision of `like`. Without that it is in UTC. */
export function fromLocal(local: string, like = ""): string {
  const [, separator = "T", fraction = "", zone = "Z", sign = "+", hours = 0, minutes = 0] =
    DATE_TIME.exec(like) ?? [];
  const offset = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  const clock = clockAt(new Date(local).getTime(), offset).replace("T", separator);
  return `${clock}${fraction.replace(/\d/g, "0")}${zone}`;
}

/** For reading, in the user's own language and time zone. */
export function localTime(moment: string | Date): string {
  return new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

function instantOf(text: string): number {
  return Date.parse(text.toUpperCase().replace(" ", "T"));
}

/** What a clock shows at that many minutes east of UTC, to the second. */
function clockAt(instant: number, offset: number): string {
  return new Date(instant + offset * MINUTE_MS).toISOString().slice(0, -".000Z".length);
}
