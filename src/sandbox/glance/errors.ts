import { STATUS_CODES } from "node:http";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export function refusal(status: number, message: string): ApiError {
  return new ApiError(status, STATUS_CODES[status] ?? "Error", message);
}

export function glanceErrorBody({ status, message }: ApiError): Json {
  const title = STATUS_CODES[status];
  return { message: `${message}<br /><br />\n\n\n`, code: `${status} ${title}`, title };
}
