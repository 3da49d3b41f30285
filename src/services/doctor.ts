// Gathers each service's doctor.ts. The provider never loads these files.
import type { Service } from "../cloud/services.ts";
import * as compute from "./compute/doctor.ts";
import * as containerInfra from "./container-infra/doctor.ts";
import * as database from "./database/doctor.ts";
import type { MicroversionNeed, SwitchEffect } from "./doctor-facts.ts";
import * as keyManager from "./key-manager/doctor.ts";
import * as loadBalancer from "./load-balancer/doctor.ts";
import * as network from "./network/doctor.ts";
import * as objectStore from "./object-store/doctor.ts";
import * as orchestration from "./orchestration/doctor.ts";
import * as share from "./share/doctor.ts";
import * as volume from "./volume/doctor.ts";

export const microversionNeeds: Readonly<Partial<Record<Service, readonly MicroversionNeed[]>>> = {
  compute: compute.microversions,
  "container-infra": containerInfra.microversions,
  share: share.microversions,
  volume: volume.microversions,
};

/** In the order of docs/differences.md: changes made by hand that are set back, then edits that act differently. */
export const resourceEffects: readonly SwitchEffect[] = [
  ...[network, compute, keyManager, objectStore, share, database, volume, orchestration].flatMap(
    ({ setBack }) => setBack,
  ),
  ...[compute, network, loadBalancer].flatMap(({ afterEdit }) => afterEdit),
];
