// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import * as resources from "./index.ts";

export const databaseInstance = kind({ name: "database instance" }, resources.instance, {
  holdsData: true,
  releasesLate: true,
  alsoUses: ({ addresses }) => elementsOf(addresses).map((each) => String(membersOf(each).network)),
});
export const database = kind({ name: "database" }, resources.database, { holdsData: true });
export const databaseUser = kind({ name: "database user" }, resources.user);
