import { setTimeout as sleep } from "node:timers/promises";
import type { Exceptions, Requests } from "./object-type.ts";

function ofInstance(plural: "users" | "databases"): Requests {
  const fetch: Requests["fetch"] = async (http, { instance_id, name, host }) =>
    (await http.find(`instances/${instance_id}/${plural}`))?.[plural].find(
      (each) => each.name === name && (each.host ?? "%") === (host || "%"),
    );
  return {
    fetch,
    async remove(http, state) {
      const name = state.host ? `${state.name}@${state.host}` : state.name;
      await http.delete(`instances/${state.instance_id}/${plural}/${encodeURIComponent(name)}.json`);
      while (await fetch(http, state)) await sleep(50);
    },
  };
}

export const database: Exceptions = {
  openstack_db_database_v1: ofInstance("databases"),
  openstack_db_user_v1: ofInstance("users"),
};
