// The calls of `terraform query`.
import { IDENTITY_FIELDS } from "../../../src/lifecycle/identify.ts";
import { listBlock } from "../../../src/lifecycle/list-block.ts";
import { decode } from "../../../src/provider/codec.ts";
import type { Provider } from "../../../src/provider/service.ts";
import { dataSources, resources } from "../../../src/services/index.ts";
import type { Json } from "../http.ts";
import { encodeConfig, reporting } from "./calls.ts";

export interface ListOptions {
  limit?: number;
  withState?: boolean;
  signal?: AbortSignal;
}

export const decodeIdentity = (identity: Json): Json => decode(IDENTITY_FIELDS, identity?.identityData);

export const listBlockOf = (typeName: string) => listBlock(resources.get(typeName) as Json, dataSources.get(typeName));

export async function list(provider: Provider, typeName: string, values: Json, options: ListOptions) {
  const { limit = 100, withState = false, signal = new AbortController().signal } = options;
  const { fields, resource } = listBlockOf(typeName);
  const request = { typeName, config: encodeConfig(fields, values), limit, includeResourceObject: withState };
  const rows: { identity: Json; label: string; state: Json }[] = [];
  const report = await reporting(async (note) => {
    note(await provider.validateListResourceConfig(request));
    for await (const { identity, displayName, resourceObject, diagnostic } of provider.listResource(request, signal)) {
      note({ diagnostics: diagnostic });
      if (!identity) break;
      rows.push({
        identity: decodeIdentity(identity),
        label: displayName,
        state: decode(resource.fields, resourceObject),
      });
    }
  });
  return { ...report, rows, labels: rows.map(({ label }) => label) };
}
