import { buildPackage } from "./build-package.ts";
import { buildProvider } from "./build-provider.ts";

await buildProvider();
await buildPackage();
