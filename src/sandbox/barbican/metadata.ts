import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { findSecret } from "./secrets.ts";
import { type Call, notFound, parse } from "./state.ts";

const text = v.pipe(v.string(), v.maxLength(255), v.trim());
const key = v.pipe(text, v.toLowerCase());
const pair = v.strictObject({ key, value: text });
const whole = v.strictObject({
  metadata: v.pipe(v.custom<object>(isObject), v.transform(Object.entries), v.array(v.tuple([key, text]))),
});

const pairsOf = (call: Call): Map<string, string> => new Map(Object.entries(findSecret(call, "change").metadata));
const missing = (): ApiError => notFound("Secret metadata not found.");

function save(call: Call, pairs: Iterable<readonly [string, string]>): void {
  call.db.secrets.update(findSecret(call, "change").id, { metadata: Object.fromEntries(pairs) });
}

export const metadataRoutes: RouteTable<Call> = {
  "GET /secrets/:id/metadata": (call) => ({ metadata: findSecret(call, "read").metadata }),
  "PUT /secrets/:id/metadata"(call) {
    save(call, parse(whole, call.body).metadata);
    return [201, { metadata_ref: call.db.ref("secrets", call.id, "metadata") }];
  },
  "POST /secrets/:id/metadata"(call) {
    const [pairs, added] = [pairsOf(call), parse(pair, call.body)];
    if (pairs.has(added.key))
      throw new ApiError(409, "Conflict", "Conflict. Key in request is already in the secret metadata");
    save(call, pairs.set(added.key, added.value));
    return [201, added];
  },
  "GET /secrets/:id/metadata/:item"(call) {
    const { metadata } = findSecret(call, "read");
    if (!Object.hasOwn(metadata, call.item)) throw missing();
    return { key: call.item, value: metadata[call.item] };
  },
  "PUT /secrets/:id/metadata/:item"(call) {
    const [pairs, changed] = [pairsOf(call), parse(pair, call.body)];
    if (!pairs.has(call.item)) throw missing();
    if (changed.key !== call.item)
      throw new ApiError(409, "Conflict", "Key in request data does not match key in the request url.");
    save(call, pairs.set(changed.key, changed.value));
    return changed;
  },
  "DELETE /secrets/:id/metadata/:item"(call) {
    save(
      call,
      [...pairsOf(call)].filter(([name]) => name !== call.item),
    );
    return 204;
  },
};
