import { createRequire } from "node:module";
import type * as PriceList from "@pydantic/genai-prices";
import { type Charge, tokensOf, type Usage } from "../core/call.js";
import type { Config, Price, Role } from "../core/config.js";

/** Where a price leaves the cache out, it errs high, so that `usd` stays a bound: no discount, and a dearer write. */
const CACHE_WRITE_FACTOR = 1.25;

/** Both vendors charge half for a request in a batch. */
const BATCH_FACTOR = 0.5;

const FREE: Price = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const VENDORS: Partial<Record<Role["provider"], "anthropic" | "openai">> = {
  anthropic: "anthropic",
  "claude-code": "anthropic",
  openai: "openai",
  codex: "openai",
};

/** What is known of a call once it has been answered. */
type Answered = Pick<Charge, "model" | "answered" | "usage">;

let list: typeof PriceList | undefined;

/** Zero on a subscription. Otherwise the owner's `prices`, then the vendor's list price. Null where neither knows. */
export function priceOf(role: Role, prices: Config["prices"], call?: Answered): Price | null {
  if (isSubscription(role)) return FREE;
  return ownPrice(role, prices, call) ?? (role.provider === "local" ? FREE : listPrice(role, call));
}

/** What a call cost, or null if that is unknown. A cost that the provider reports stands before its list price. */
export function dollarsOf(role: Role, prices: Config["prices"], charge: Charge): number | null {
  if (isSubscription(role)) return 0;
  if (tokensOf(charge.usage) === 0) return charge.usd ?? null;
  const price = charge.usd === undefined ? priceOf(role, prices, charge) : ownPrice(role, prices, charge);
  return price ? costOf(charge.usage, price, charge.batch) : (charge.usd ?? null);
}

/** In dollars. */
export function costOf(usage: Usage, price: Price, batch = false): number {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;
  const full =
    usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return (full * (batch ? BATCH_FACTOR : 1)) / 1e6;
}

export function vendorOf({ provider }: Pick<Role, "provider">): "anthropic" | "openai" | undefined {
  return VENDORS[provider];
}

function isSubscription({ provider, login }: Role): boolean {
  return login === true && (provider === "claude-code" || provider === "codex");
}

function ownPrice(role: Role, prices: Config["prices"], call?: Answered): Price | undefined {
  const name = [call?.model ?? role.model, call?.answered].find((each) => each && Object.hasOwn(prices, each));
  return name === undefined ? undefined : prices[name];
}

/** The price at the server that is called. A name alone says nothing: any server may call its model `gpt-4o`. */
function listPrice({ provider, model, baseUrl }: Role, call?: Answered): Price | null {
  const providerId = VENDORS[provider];
  // No listed vendor serves plain HTTP, so a run against a local server never loads the list.
  if (!providerId || baseUrl?.startsWith("http:")) return null;
  list ??= createRequire(import.meta.url)("@pydantic/genai-prices") as typeof PriceList;
  const prompt = call ? tokensOf(call.usage) - call.usage.output : 0;
  // The answer's name comes first: an alias, a router or an Azure deployment hides the model behind another.
  for (const name of [call?.answered, model]) {
    const found = name ? list.calcPrice({}, name, baseUrl ? { providerApiUrl: baseUrl } : { providerId }) : null;
    const [input, output, cacheRead, cacheWrite] = ["input", "output", "cache_read", "cache_write"].map((kind) =>
      rateAt(found?.model_price[`${kind}_mtok`], prompt),
    );
    if (input !== undefined && output !== undefined) return { input, output, cacheRead, cacheWrite };
  }
  return null;
}

/** Some models charge more for the whole call once its prompt is long. */
function rateAt(rate: PriceList.ModelPrice[string], prompt: number): number | undefined {
  return typeof rate === "object" ? (rate.tiers.findLast(({ start }) => prompt > start)?.price ?? rate.base) : rate;
}
