// The RPCs of plugin protocol 6 that the provider serves. To add one, put its messages in tfplugin6.proto, run
// `npm run generate`, and add a `unary` or `serverStream` row here. The compiler then asks `Provider` for its handler.
import * as wire from "./generated/tfplugin6.ts";
import type { Method } from "./grpc.ts";
import { bindService, EMPTY, ENCODED, type ServiceOf, serverStream, unary } from "./rpc.ts";

export const PROVIDER_RPCS = {
  getMetadata: unary(EMPTY, wire.GetMetadata_Response),
  getProviderSchema: unary(EMPTY, ENCODED),
  getResourceIdentitySchemas: unary(EMPTY, ENCODED),
  validateProviderConfig: unary(wire.ValidateProviderConfig_Request, wire.ValidateProviderConfig_Response),
  configureProvider: unary(wire.ConfigureProvider_Request, wire.ConfigureProvider_Response),
  validateResourceConfig: unary(wire.ValidateResourceConfig_Request, wire.ValidateResourceConfig_Response),
  upgradeResourceState: unary(wire.UpgradeResourceState_Request, wire.UpgradeResourceState_Response),
  upgradeResourceIdentity: unary(wire.UpgradeResourceIdentity_Request, wire.UpgradeResourceIdentity_Response),
  moveResourceState: unary(wire.MoveResourceState_Request, wire.MoveResourceState_Response),
  readResource: unary(wire.ReadResource_Request, wire.ReadResource_Response),
  planResourceChange: unary(wire.PlanResourceChange_Request, wire.PlanResourceChange_Response),
  applyResourceChange: unary(wire.ApplyResourceChange_Request, wire.ApplyResourceChange_Response),
  importResourceState: unary(wire.ImportResourceState_Request, wire.ImportResourceState_Response),
  generateResourceConfig: unary(wire.GenerateResourceConfig_Request, wire.GenerateResourceConfig_Response),
  validateListResourceConfig: unary(wire.ValidateListResourceConfig_Request, wire.ValidateListResourceConfig_Response),
  listResource: serverStream(wire.ListResource_Request, wire.ListResource_Event),
  validateDataResourceConfig: unary(wire.ValidateDataResourceConfig_Request, wire.ValidateDataResourceConfig_Response),
  readDataSource: unary(wire.ReadDataSource_Request, wire.ReadDataSource_Response),
  validateEphemeralResourceConfig: unary(
    wire.ValidateEphemeralResourceConfig_Request,
    wire.ValidateEphemeralResourceConfig_Response,
  ),
  openEphemeralResource: unary(wire.OpenEphemeralResource_Request, wire.OpenEphemeralResource_Response),
  closeEphemeralResource: unary(EMPTY, EMPTY),
  validateActionConfig: unary(wire.ValidateActionConfig_Request, wire.ValidateActionConfig_Response),
  planAction: unary(wire.PlanAction_Request, wire.PlanAction_Response),
  invokeAction: serverStream(wire.InvokeAction_Request, wire.InvokeAction_Event),
  stopProvider: unary(EMPTY, wire.StopProvider_Response),
};

export type ProviderService = ServiceOf<typeof PROVIDER_RPCS>;

export const SHUTDOWN_PATH = "/plugin.GRPCController/Shutdown";

export function methodsByPath(service: ProviderService): Map<string, Method> {
  const methods = new Map(bindService("tfplugin6.Provider", PROVIDER_RPCS, service));
  // The server exits once this reply is delivered.
  return methods.set(
    SHUTDOWN_PATH,
    unary(EMPTY, EMPTY).bind(() => {}),
  );
}
