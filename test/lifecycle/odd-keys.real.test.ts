// The same keys, judged by the real services.
import "./odd-keys.test.ts";
