/** Markers are class instances because TypeScript widens a symbol in a returned object. */
class Marker<Name extends string> {
  readonly marker: Name;

  constructor(marker: Name) {
    this.marker = marker;
  }
}

export type Unknown = Marker<"unknown">;
/** In a plan: a value that only the apply will tell. */
export const UNKNOWN: Unknown = new Marker("unknown");

/** Likewise, where the value is the id of an image that the same plan creates. */
export const NEW_ID: Unknown = new Marker("unknown");

export type NotRead = Marker<"not read">;
/** From a read: the cloud does not tell, so keep what we had. */
export const NOT_READ: NotRead = new Marker("not read");

/** A value as the engine holds it. Unset is `null` or a zero value, as in upstream's state. */
export type Value = null | string | number | boolean | Unknown | Value[] | Values;
export interface Values {
  [name: string]: Value;
}

export function isUnknown(value: unknown): value is Unknown {
  return value === UNKNOWN || value === NEW_ID;
}

export function isRecord(value: unknown): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Marker);
}

export function holdsUnknown(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsUnknown);
  return isRecord(value) ? Object.values(value).some(holdsUnknown) : isUnknown(value);
}

/** Narrows a value of a plan to the type that it has once no part of it is unknown. */
export function isKnown<T>(value: unknown): value is T {
  return !holdsUnknown(value);
}

/** Unset, or empty text or an empty collection. `false` and `0` are not blank. */
export function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === "";
}

export function isZero(value: unknown): boolean {
  return value === false || value === 0 || isBlank(value);
}

export function mapValues<T, U>(
  record: Readonly<Record<string, T>>,
  convert: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value, key)]));
}

/** Known text that is not empty. */
export const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
