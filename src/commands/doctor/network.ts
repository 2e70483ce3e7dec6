import { route } from "../../api/operations.ts";
import { TOLERANCE_MS } from "../../domain/webhooks/signature.ts";
import { toCliError } from "../../errors.ts";
import { API_PREFIX, proxyFor } from "../../http/address.ts";
import { GIVE_A_CERTIFICATE } from "../../http/certificate-errors.ts";
import { type Platform, USER_AGENT } from "../../http/client.ts";
import { refusal } from "../../http/refusal.ts";
import { looksLikeHtml } from "../../http/response.ts";
import type { TlsFiles } from "../../http/tls.ts";
import type { HttpResponse, Transport } from "../../http/transport.ts";
import { DAY_MS } from "../../input/time.ts";
import { isLoopback } from "../../input/url.ts";
import type { Clock, Env } from "../../system.ts";
import { dateOf } from "../../terminal/words.ts";
import { type Diagnosis, fail, failure, pass, skip, warn } from "./result.ts";

const CLIENT = "client certificate";
const EXPIRES_SOON_MS = 14 * DAY_MS;
const NOTABLE_SKEW_MS = 30_000;

/** The way to the platform, tried with one request that carries no token. */
export async function checkNetwork(
  transport: Transport,
  { baseUrl, tls }: Platform,
  env: Env,
  clock: Clock,
): Promise<Diagnosis[]> {
  const url = new URL(`${baseUrl}${API_PREFIX}${route("scans.list").path}?limit=1`);
  let proxy: URL | undefined;
  try {
    proxy = proxyFor(url, env);
  } catch (error) {
    return [failure("proxy", error, "correct that variable")];
  }
  const way = pass(
    "proxy",
    proxy
      ? `through ${proxy.protocol}//${proxy.host}`
      : `none${isLoopback(url) ? "; loopback never uses one" : ""}`,
  );

  let response: HttpResponse;
  try {
    response = await transport.send({ method: "GET", url, tls, headers: { "user-agent": USER_AGENT } });
  } catch (thrown) {
    const { code, details } = toCliError(thrown);
    if (code === "client_certificate")
      return [way, failure(CLIENT, thrown, "correct --client-cert or --client-key")];
    if (details.suggestsCertificate) {
      const fix = tls.clientCert ? "check that this server accepts the certificate" : GIVE_A_CERTIFICATE;
      return [way, failure(CLIENT, thrown, fix)];
    }
    if (code === "ca_file") return [way, failure("tls", thrown, "correct --ca-file")];
    if (code === "tls_error") {
      return [way, failure("tls", thrown, "check the base URL, and this machine's date")];
    }
    const isProxyDown = proxy && (code === "connection_refused" || code === "unknown_host");
    if (code === "proxy_error") return [failure("proxy", thrown, "check HTTPS_PROXY and NO_PROXY")];
    return [
      isProxyDown ? fail("proxy", `${proxy?.host} cannot be reached`, "check HTTPS_PROXY") : way,
      failure(
        "reachability",
        thrown,
        `check the base URL, your network or VPN${proxy ? ", and HTTPS_PROXY" : ""}`,
      ),
    ];
  }
  return [
    way,
    checkTls(url, tls, env),
    ...checkClient(tls, response, clock.now()),
    checkAnswer(baseUrl, url, response),
    checkClock(response, clock.now()),
  ];
}

function checkTls(url: URL, { caFile }: TlsFiles, env: Env): Diagnosis {
  if (url.protocol !== "https:") return skip("tls", "plain HTTP, on loopback");
  if (env.NODE_TLS_REJECT_UNAUTHORIZED === "0") {
    return warn(
      "tls",
      "certificates are not checked",
      "unset NODE_TLS_REJECT_UNAUTHORIZED, and use --ca-file",
    );
  }
  const more = caFile ?? (env.NODE_EXTRA_CA_CERTS && "NODE_EXTRA_CA_CERTS set");
  return pass("tls", `the certificate is trusted${more ? `, with ${more}` : ""}`);
}

/** A server may ask for a certificate, let the connection through without one, and refuse only some requests. */
function checkClient({ clientCert }: TlsFiles, { handshake }: HttpResponse, now: number): Diagnosis[] {
  if (!clientCert) {
    const detail = "the server asks for a client certificate, and none is set";
    return handshake?.asksForCertificate
      ? [warn(CLIENT, detail, `if it refuses commands, ${GIVE_A_CERTIFICATE}`)]
      : [];
  }
  if (!handshake) return [skip(CLIENT, `it is not known whether the server asked for ${clientCert}`)];
  if (!handshake.asksForCertificate) return [skip(CLIENT, `the server did not ask for ${clientCert}`)];
  const expiry = Date.parse(handshake.ownExpiry ?? "");
  const detail = `${clientCert} was shown, and expires on ${dateOf(expiry)}`;
  return [
    expiry - now < EXPIRES_SOON_MS
      ? warn(CLIENT, detail, "put a new one in that file")
      : pass(CLIENT, detail),
  ];
}

function checkAnswer(baseUrl: string, url: URL, response: HttpResponse): Diagnosis {
  const { status, body } = response;
  if (status >= 300 && status !== 401 && status !== 403) {
    return failure(
      "reachability",
      refusal({ method: "GET", url }, response, []).error,
      status >= 500 ? "try again later" : "check the base URL",
    );
  }
  if (looksLikeHtml(body.toString())) {
    return fail("reachability", `${baseUrl} answers with an HTML page, not as the API`, "check the base URL");
  }
  return pass("reachability", `${baseUrl} answers`);
}

function checkClock({ headers }: HttpResponse, now: number): Diagnosis {
  const skew = now - Date.parse(String(headers.date));
  if (Number.isNaN(skew)) return skip("clock", "the server does not tell its time");
  if (Math.abs(skew) <= NOTABLE_SKEW_MS) {
    return pass("clock", `within ${NOTABLE_SKEW_MS / 1000} s of the server's`);
  }
  const detail = `${Math.round(Math.abs(skew) / 1000)} s ${skew > 0 ? "ahead of" : "behind"} the server's; past 300 s, a receiver here refuses every delivery`;
  return (Math.abs(skew) > TOLERANCE_MS ? fail : warn)(
    "clock",
    detail,
    "turn on this machine's time synchronisation (NTP)",
  );
}
