import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export function octaviaErrorBody({ status, message }: ApiError): Json {
  return { faultcode: status < 500 ? "Client" : "Server", faultstring: message, debuginfo: null };
}

export function fault(status: number, message: string): ApiError {
  return new ApiError(status, "Fault", message);
}

export function invalid(detail: string): ApiError {
  return fault(400, `Validation failure: ${detail}`);
}

export function invalidOption(value: unknown, option: string): ApiError {
  return fault(400, `${value} is not a valid option for ${option}`);
}

export function forbidden(): ApiError {
  return fault(403, "Policy does not allow this request to be performed.");
}
