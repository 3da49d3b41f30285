import { identifier } from "../hcl/index.ts";
import type { Adopted } from "./discover.ts";

/** The names in use, by type. */
export class Names {
  readonly #taken = new Set<string>();
  readonly #counts = new Map<string, number>();

  isFree(type: string, label: string): boolean {
    return !this.#taken.has(`${type}.${identifier(label)}`);
  }

  /** The label as an identifier, with a number if that is taken. */
  take(type: string, label: string): string {
    const base = identifier(label);
    let count = this.#counts.get(`${type}.${base}`) ?? 1;
    let name = base;
    while (this.#taken.has(`${type}.${name}`)) name = `${base}_${++count}`;
    this.#counts.set(`${type}.${base}`, count);
    this.#taken.add(`${type}.${name}`);
    return name;
  }
}

export interface Named extends Adopted {
  readonly name: string;
}

export const byText = (one: string, other: string): number =>
  one.localeCompare(other, "en", { numeric: true }) || Number(one > other) - Number(one < other);

/** Of several objects with one label the oldest gets the plain name, so that a new object renames no other. */
export function nameAll(objects: readonly Adopted[]): Named[] {
  const age = ({ row }: Adopted): string => `${row.created_at ?? row.created ?? ""} ${row.id}`;
  const names = new Names();
  const named: Named[] = [];
  const duplicates: Adopted[] = [];
  const name = (object: Adopted): Named => ({ ...object, name: names.take(object.rule.definition.type, object.label) });
  for (const object of objects.toSorted((one, other) => byText(age(one), age(other)))) {
    if (names.isFree(object.rule.definition.type, object.label)) named.push(name(object));
    else duplicates.push(object);
  }
  return [...named, ...duplicates.map(name)].sort((one, other) => byText(one.name, other.name));
}
