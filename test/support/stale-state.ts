// Checks in this process what a state does once all of its objects are gone, their parents too.
import { driver } from "./driver.ts";
import type { Env } from "./http.ts";
import type { Instance } from "./workspace.ts";

/** These are no objects: a refresh still finds the settings that they stand for, or asks nothing. */
const NO_OBJECT = /_(quota|quotaset|account|tempurl|port_secgroup_associate)_v\d$/;

/** A sentence for each refresh that does not say "gone", and for each delete without a refresh that fails. */
export async function checkStaleState(env: Env, instances: Instance[]): Promise<string[]> {
  const run = await driver({ env });

  async function check({ address, type, attributes, private: stored = "" }: Instance): Promise<string[]> {
    const remembered = JSON.parse(Buffer.from(stored, "base64").toString() || "null")?.stackwright ?? {};
    const open = () => run.open(type.replace("openstack_", ""), attributes).remembering(remembered);
    const refreshed = open();
    try {
      await refreshed.refresh();
    } catch (error) {
      return [`${address}: the refresh fails: ${error}`];
    }
    if (refreshed.state) return NO_OBJECT.test(type) ? [] : [`${address}: the refresh keeps it`];
    const { errors } = await open().tryDestroy({ refresh: false });
    return errors.map((error) => `${address}: the delete fails: ${error}`);
  }

  try {
    return (await Promise.all(instances.map(check))).flat();
  } finally {
    await run.stop();
  }
}
