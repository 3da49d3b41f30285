import { setTimeout as sleep } from "node:timers/promises";
import type { Exceptions, Requests } from "./object-type.ts";

/** Heat redirects a path that lacks the name, and still shows a deleted stack. */
const fetch: Requests["fetch"] = async (http, { name, id }) => {
  const stack = (await http.find(`stacks/${name}/${id}`))?.stack;
  return stack?.stack_status === "DELETE_COMPLETE" ? undefined : stack;
};

export const orchestration: Exceptions = {
  openstack_orchestration_stack_v1: {
    fetch,
    async remove(http, state) {
      await http.delete(`stacks/${state.name}/${state.id}`);
      while (await fetch(http, state)) await sleep(100);
    },
  },
};
