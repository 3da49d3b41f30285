import { STATUS_CODES } from "node:http";
import type { Json } from "./json.ts";

/** A refusal. The service that was called gives it its body shape. */
export class ApiError extends Error {
  readonly status: number;
  readonly type: string;

  constructor(status: number, type: string, message: string) {
    super(message);
    this.status = status;
    this.type = type;
  }
}

/** "Sandbox" is capitalised because "sandbox" is the password, which clients mask in errors. */
export function notModelled(what: string): ApiError {
  return new ApiError(501, "NotModelled", `${what} is not modelled by the Stackwright Sandbox.`);
}

export function unauthorized(message = "The request you have made requires authentication."): ApiError {
  return new ApiError(401, "Unauthorized", message);
}

/** Keystone's shape, which every service also uses for a 401. */
export function identityErrorBody({ status, message }: ApiError): Json {
  return { error: { code: status, title: STATUS_CODES[status], message } };
}
