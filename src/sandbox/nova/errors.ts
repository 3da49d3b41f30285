import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

const FAULT_NAMES: Record<number, string> = {
  400: "badRequest",
  403: "forbidden",
  404: "itemNotFound",
  409: "conflictingRequest",
  413: "overLimit",
  501: "notImplemented",
};

export function novaErrorBody({ status, message }: ApiError): Json {
  return { [FAULT_NAMES[status] ?? "computeFault"]: { code: status, message } };
}

export function refusal(status: number, message: string): ApiError {
  return new ApiError(status, "NovaError", message);
}

export function disallowed(rule: string): ApiError {
  return refusal(403, `Policy doesn't allow os_compute_api:${rule} to be performed.`);
}

/** Nova passes on another service's refusal under a status, and often a wording, of its own. */
export function restated<T>(status: number, work: () => T, message?: string): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ApiError ? refusal(status, message ?? error.message) : error;
  }
}
