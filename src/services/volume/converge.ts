// Every export is a kind that a stack can declare.
import { kind } from "../../kit/kind.ts";
import { volumes } from "./api.ts";
import * as resources from "./index.ts";

export const volume = kind(volumes, resources.volume);
