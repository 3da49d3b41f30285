// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { eachOf } from "../../kit/list-filters.ts";
import { dnsZones, recordSets, transferAccepts, transferRequests } from "./api.ts";
import * as resources from "./index.ts";

export const dnsZone = kind(dnsZones, resources.zone, { holdsData: true });
export const recordSet = kind(recordSets, resources.recordSet, { filters: { by: { name: eachOf("name") } } });
export const transferRequest = kind(transferRequests, resources.transferRequest, { concealed: ["key"] });
export const acceptedTransfer = kind(transferAccepts, resources.transferAccept, { concealed: ["key"] });
export const dnsQuota = kind({ name: "DNS quota" }, resources.quota);
