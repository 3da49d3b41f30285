import * as v from "valibot";

/** What a resource remembers between runs beside its attributes. The provider keeps it in private state. */
export type PrivateState = Record<string, unknown>;

export interface PrivateEntry<T> {
  /** `undefined` if it was never set, or has another shape. */
  get(privateState: Readonly<PrivateState>): T | undefined;
  set(privateState: PrivateState, value: T | undefined): void;
}

/** One typed entry of a resource's private state. Its key and shape are part of the state format. */
export function privateEntry<T>(key: string, shape: v.GenericSchema<T>): PrivateEntry<T> {
  return {
    get(privateState: Readonly<PrivateState>): T | undefined {
      const value = privateState[key];
      return v.is(shape, value) ? value : undefined;
    },
    set(privateState: PrivateState, value: T | undefined): void {
      privateState[key] = value;
    },
  };
}
