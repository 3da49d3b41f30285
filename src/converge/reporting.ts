import { elementsOf } from "../schema/meaning.ts";
import { isCloudChosen } from "../schema/spec.ts";
import { isBlank, mapValues, type Values } from "../schema/values.ts";
import { toJson } from "./compare.ts";
import { type DeclaredObject, isSecret } from "./declaration.ts";
import type { ObjectReport, Report } from "./report.ts";
import { isOk, NO_CHANGE, type ObjectResult } from "./result.ts";
import { noteDeclaration } from "./typed-results.ts";

function tagMapOf(state: Values): Record<string, string> {
  const tags = elementsOf(state.all_tags ?? state.tags).map(String);
  const pairs = tags.sort().map((tag) => /^([^=]+)=(.*)$/s.exec(tag));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], toJson(pair[2], pair[1])]] : [])));
}

export function objectReport(declared: DeclaredObject, result: ObjectResult): ObjectReport {
  const { definition, kind, handle, lifecycle } = declared;
  const { action, status, changes, unchecked, warnings, error, stored, existing, mark } = result;
  const state = stored?.state ?? {};
  const id = stored ? String(state.id) : existing?.id;
  const entries = Object.entries(state).filter(([name]) => name !== "timeouts");
  const open = entries.filter(([name]) => !isSecret(declared, name));
  const secret = entries.filter(([name, value]) => {
    const spec = definition.fields[name]?.spec;
    return spec?.sensitive && isCloudChosen(spec) && !(name in declared.args) && !isBlank(value);
  });
  return noteDeclaration(declared, {
    type: definition.type,
    kind: kind.kind,
    label: handle.label,
    lifecycle,
    action,
    status,
    changes,
    unchecked,
    outdated: (result.outdated ?? []).map(({ field }) => field),
    ...(status === "held" && { heldBecause: result.heldBecause }),
    warnings,
    ...(error !== undefined && { error }),
    ...(id !== undefined && { id }),
    ...(mark && { mark }),
    attributes: mapValues(Object.fromEntries(open), (value) => toJson(value)),
    tagMap: tagMapOf(state),
    secrets: mapValues(Object.fromEntries(secret), String),
  });
}

function servicesOf(
  objects: readonly DeclaredObject[],
  results: ReadonlyMap<DeclaredObject, ObjectResult>,
): Report["services"] {
  const services = new Map<string, Set<string>>();
  for (const declared of objects) {
    const { kind, options } = declared;
    if (!kind.addresses || !Array.isArray(options.services)) continue;
    const addresses = [results.get(declared)?.stored?.state[kind.addresses]].flat();
    for (const service of options.services) {
      const known = services.get(service) ?? new Set<string>();
      for (const address of addresses) if (typeof address === "string" && address) known.add(address);
      services.set(service, known);
    }
  }
  return Object.fromEntries([...services].map(([service, addresses]) => [service, [...addresses]]));
}

export function report(
  operation: Report["operation"],
  objects: readonly DeclaredObject[],
  results: ReadonlyMap<DeclaredObject, ObjectResult>,
): Report {
  const reports = objects.map((each) => objectReport(each, results.get(each) ?? NO_CHANGE));
  return {
    operation,
    ok: [...results.values()].every(isOk),
    changed: reports.some(({ action }) => action !== "none"),
    objects: operation.endsWith("destroy") ? reports.reverse() : reports,
    services: servicesOf(objects, results),
  };
}
