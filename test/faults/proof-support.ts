import type { Json } from "../support/http.ts";
import { isCreate, kindOf, prepare } from "./lost-creates.ts";

export const once = { when: isCreate, times: 1 };
export const KEYPAIR = "compute_keypair_v2";
export const SERVER_GROUP = "compute_servergroup_v2";
export const VOLUME = "blockstorage_volume_v3";
export const start = (type, options = {}) => prepare(kindOf(type), options);
export const isList = ({ method, path }) => method === "GET" && /\/(networks|ports)$/.test(path);
export const methods = (d) => d.writes().map(({ method }) => method);

/** Answers the first create with 504, and performs it once `when` is met. */
export function landLate(d, http, path, when) {
  const late = { id: "" };
  let first: Json;
  d.inject({ ...once, before: (request) => (first = request), respond: { status: 504 } });
  const before = async () => {
    const version = first.headers["openstack-api-version"];
    const reply = await http.post(path, first.body, version ? { "openstack-api-version": version } : {});
    const made: Json = Object.values(reply)[0];
    late.id = made.id ?? made.port_id;
  };
  d.inject({ when: (request) => first !== undefined && when(request), times: 1, before });
  return late;
}
