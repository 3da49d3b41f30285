import type { Cloud } from "../../cloud/cloud.ts";

type Link<Ends> = Record<"exists" | "give" | "revoke", (cloud: Cloud, ends: Ends) => Promise<boolean>> & {
  service: "identity";
};

/** The requests of a `grant`. In Keystone each is a path without a body, where only success counts. */
export function linkAt<Ends>(pathOf: (ends: Ends) => string[]): Link<Ends> {
  const request =
    (method: "GET" | "PUT" | "DELETE") =>
    (cloud: Cloud, ends: Ends): Promise<boolean> =>
      cloud.request({ service: "identity", method, path: pathOf(ends), repeatable: method !== "PUT" }).then(() => true);
  return { service: "identity", exists: request("GET"), give: request("PUT"), revoke: request("DELETE") };
}
