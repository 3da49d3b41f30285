// Refuses a plan that asks for something which the cloud is too old for, or lacks the extension for.
import type { Cloud } from "../cloud/cloud.ts";
import { unlessFailed } from "../cloud/errors.ts";
import type { FeatureUse } from "../schema/feature.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import { nestedFields, type Spec } from "../schema/spec.ts";
import { isUnknown, isZero, type Value } from "../schema/values.ts";
import { aboutArgument, type Diagnostic } from "./diagnostic.ts";

/** The features that an argument's value needs, also by the members of its blocks. */
export function featuresOf(argument: string, spec: Spec, value: Value | undefined, what?: string): FeatureUse[] {
  if (value === undefined || value === null || isUnknown(value)) return [];
  const own = (spec.needs ?? []).filter(({ when }) => (when ? when(value as never) : !isZero(value)));
  const members = Object.entries(nestedFields(spec) ?? {}).flatMap(([name, member]) =>
    elementsOf(value).flatMap((block) => featuresOf(argument, member.spec, membersOf(block)[name], `with ${name}`)),
  );
  return [...own.map(({ feature }) => ({ feature, argument, what })), ...members];
}

/** A cloud that cannot be asked gets the benefit of the doubt: the apply will tell. */
export async function missingFeatures(cloud: Cloud, type: string, uses: readonly FeatureUse[]): Promise<Diagnostic[]> {
  const found = await Promise.all(
    uses.map(async ({ feature, argument, what }): Promise<Diagnostic[]> => {
      const absence = await unlessFailed(feature.absence(cloud));
      if (!absence) return [];
      const problem = `${what ? `${what} ` : ""}needs ${feature.name}, ${absence}`;
      if (argument) return [aboutArgument("error", [argument], problem)];
      return [{ severity: "error", summary: `Cannot create ${type}`, detail: `It ${problem}.` }];
    }),
  );
  return [...new Map(found.flat().map((each) => [each.detail, each])).values()];
}
