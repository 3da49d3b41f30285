// A provider that works, and has upstream's provider block.
import { providerBlock } from "../../src/provider/provider-block.ts";
import { Provider } from "../../src/provider/service.ts";
import { serve } from "../../src/provider/wire/server.ts";
import { bool } from "../../src/schema/field.ts";

Reflect.deleteProperty(providerBlock.fields, "stackwright_release");
Object.assign(providerBlock.fields, { enable_logging: bool("") });
void serve(new Provider({}));
