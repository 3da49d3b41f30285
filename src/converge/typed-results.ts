// A report is plain data about objects of any kind. These views of its entries have the types of one kind.

import type { SecretName } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import { checkKind } from "../schema/kind.ts";
import type { Fields } from "../schema/spec.ts";
import { type Attributes, attributesOf } from "./attributes.ts";
import type { ObjectHandle } from "./handles.ts";
import type { ObjectReport, Report } from "./report.ts";

/** A report's entry for an object of one kind. */
export interface Result<F extends Fields> extends Omit<ObjectReport, "attributes" | "secrets"> {
  /** `undefined` while there is no object, or if the run has not read it. */
  readonly attributes: Attributes<F> | undefined;
  /** What the cloud tells only once, such as a generated `private_key`. */
  readonly secrets: Readonly<Partial<Record<SecretName<F>, string>>>;
}

interface Declaration {
  readonly handle: ObjectHandle;
  readonly kind: Kind;
}

/** Labels need not be unique, and a report holds only plain data, so the link to a handle is kept here. */
const declarations = new WeakMap<ObjectReport, Declaration>();

export function noteDeclaration(declaration: Declaration, entry: ObjectReport): ObjectReport {
  declarations.set(entry, declaration);
  return entry;
}

function typed<F extends Fields>(kind: Kind, entry: ObjectReport): Result<F> {
  const attributes = isRead(entry) ? attributesOf(kind, entry.attributes) : undefined;
  return { ...entry, attributes } as Result<F>;
}

const isRead = ({ attributes }: ObjectReport): boolean => "id" in attributes;

/**
 * The entry of one declared object, with typed attributes. The report must be one that the handle's stack returned,
 * and not a copy.
 *
 * @example
 * const nic = stack.add(port, { name: "api-1", network_id: named(network, "cluster") });
 * const { action, attributes } = resultOf(await stack.apply(), nic);
 * console.log(action, attributes?.all_fixed_ips[0]);
 */
export function resultOf<F extends Fields>(
  report: Pick<Report, "objects">,
  handle: ObjectHandle<string, F>,
): Result<F> {
  for (const entry of report.objects) {
    const declaration = declarations.get(entry);
    if (declaration && Object.is(declaration.handle, handle)) return typed(declaration.kind, entry);
  }
  throw new TypeError(`The report has no entry for ${handle?.label}. Pass one that the handle's stack has returned.`);
}

/**
 * The entries of one kind, with typed attributes. The report may be one that was read back from JSON.
 *
 * @example
 * for (const { label, attributes } of resultsOf(await stack.apply(), server)) {
 *   console.log(label, attributes?.access_ip_v4);
 * }
 */
export function resultsOf<F extends Fields>(report: Pick<Report, "objects">, kind: Kind<string, F>): Result<F>[] {
  checkKind(kind, "resultsOf");
  const { type } = kind.resource.definition;
  return report.objects.filter((entry) => entry.type === type).map((entry) => typed(kind, entry));
}
