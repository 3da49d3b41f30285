import * as v from "valibot";

/** What a resource remembers between runs beside its attributes. The provider keeps it in private state. */
export type Memory = Record<string, unknown>;

export interface Memo<T> {
  /** `undefined` for an object that upstream created or that was imported. */
  get(memory: Readonly<Memory>): T | undefined;
  set(memory: Memory, value: T | undefined): void;
}

/** One typed entry of a resource's memory. Its key and shape are part of the state format. */
export function memo<T>(key: string, shape: v.GenericSchema<T>): Memo<T> {
  return {
    get(memory: Readonly<Memory>): T | undefined {
      const value = memory[key];
      return v.is(shape, value) ? value : undefined;
    },
    set(memory: Memory, value: T | undefined): void {
      memory[key] = value;
    },
  };
}
