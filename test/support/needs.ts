// Whether a real cloud has a feature, asked by plain HTTP.
import type { Http, Service } from "./http.ts";

/** A Neutron extension, such as `extension:qos`, a feature of Swift, such as `swift:slo`, or an API version, such as `compute:2.92`. */
export type Feature = `${"extension" | "swift"}:${string}` | `${Service}:${number}.${number}`;

export const isFeature = (need: string): need is Feature => need.includes(":");

export async function hasFeature(http: (service: Service) => Http, feature: Feature): Promise<boolean> {
  const [kind, wanted] = feature.split(":");
  if (kind === "extension") return Boolean(await http("network").find(`extensions/${wanted}`));
  if (kind === "swift") return (await http("object-store").capabilities()).includes(wanted);
  const versions = await http(kind as Service).versions();
  return versions.some((each) => each.localeCompare(wanted, "en", { numeric: true }) >= 0);
}
