// The manifest: every export is one of the service's definitions.
export { cronTrigger, cronTriggerLookup } from "./cron-trigger.ts";
export { workflowLookup } from "./workflow.ts";
