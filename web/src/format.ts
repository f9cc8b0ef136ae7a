/** Numbers and times as an engineer reads them. */

import type { Value } from "./protocol/run";

export function formatNumber(number: number, digits = 5): string {
  if (Number.isInteger(number) && Math.abs(number) < 1e15) return String(number);
  const size = Math.abs(number);
  if (size < 1e-4 || size >= 1e9) return number.toExponential(2);
  return size >= 10 ** digits ? number.toFixed(0) : String(Number(number.toPrecision(digits)));
}

export function formatValue(value: Value | undefined): string {
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return typeof value === "number" ? formatNumber(value) : (value ?? "");
}

const PREFIXES = ["p", "n", "µ", "m", "", "k", "M", "G"];
const TAKES_A_PREFIX = new Set(["V", "A", "Ω", "W", "Hz", "F", "H", "s", "N", "J", "Pa"]);

/** `4.70 kΩ`. NaN is blank, and infinity is a meter's overload. */
export function formatQuantity(number: number, unit: string, digits = 4): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "" : `OL ${unit}`;
  const rounded = Math.abs(number) < 1e-12 ? 0 : Number(number.toPrecision(digits));
  const wanted =
    TAKES_A_PREFIX.has(unit) && rounded !== 0 ? Math.floor(Math.log10(Math.abs(rounded)) / 3) : 0;
  const step = Math.min(wanted, unit === "s" ? 0 : 3);
  const scaled = rounded / 1000 ** step;
  const decimals = Math.max(0, digits - Math.abs(scaled).toFixed(0).length);
  return `${scaled.toFixed(decimals)} ${PREFIXES[step + 4]}${unit}`.trim();
}

/** With enough decimals to tell one `step` from the next. */
export function formatTime(seconds: number, step: number): string {
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
  return `${seconds.toFixed(decimals)} s`;
}

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}
