// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import * as resources from "./index.ts";

// Barbican's list does not show a secret's metadata.
export const secret = kind({ name: "secret" }, resources.secret, { mark: undefined, holdsData: true });
