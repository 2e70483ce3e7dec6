import { Exit, systemCode } from "../errors.ts";
import { parseJson } from "../input/json.ts";
import { NetworkError } from "./network-error.ts";
import type { HttpRequest, HttpResponse } from "./transport.ts";

// Servers refuse a client certificate, or the lack of one, in three ways: by a TLS alert, by a page of their
// own, or by hanging up.

export const GIVE_A_CERTIFICATE = "add --client-cert and --client-key, which `login` remembers";

const MAY_WANT_ONE = "; the server may want a client certificate (--client-cert)";
const ALERT =
  /ALERT_(CERTIFICATE_(REQUIRED|EXPIRED|REVOKED|UNKNOWN)|(BAD|UNSUPPORTED)_CERTIFICATE|UNKNOWN_CA)$/;
/** nginx's pages for its statuses 495 and 496, which it usually sends as 400. */
const NGINX_PAGE = /<title>\d+ (No required SSL certificate was sent|The SSL certificate error)</;

/** Only the platform gets a client certificate, and only its requests have a place for one. */
const takesCertificate = ({ url, tls }: HttpRequest): boolean =>
  url.protocol === "https:" && !!tls && "clientCert" in tls;

/** The request has not reached the platform, so a write was surely not made. */
function refused({ url, tls }: HttpRequest, status?: number): NetworkError {
  const [message, fix] = tls?.clientCert
    ? [
        `${url.host} refused the client certificate in ${tls.clientCert}`,
        "use one from an authority that this server trusts, with its whole chain",
      ]
    : [`${url.host} wants a client certificate`, GIVE_A_CERTIFICATE];
  return new NetworkError(false, Exit.failure, "client_certificate", message, { status, fix });
}

export const refusesCertificate = ({ status, body }: HttpResponse): boolean =>
  status === 495 || status === 496 || (status === 400 && NGINX_PAGE.test(body.toString()));

export function certificateRefusal(request: HttpRequest, response: HttpResponse): NetworkError | undefined {
  return takesCertificate(request) && refusesCertificate(response)
    ? refused(request, response.status)
    : undefined;
}

/** Ends the message of a refusal that is not the platform's own JSON. A server may also ask, and not insist. */
export function certificateHint(request: HttpRequest, { status, body, handshake }: HttpResponse): string {
  const isLacking =
    handshake?.asksForCertificate && !request.tls?.clientCert && (status === 400 || status === 403);
  return isLacking && parseJson(body.toString()) === undefined ? MAY_WANT_ONE : "";
}

/** An alert says so for sure. A failed handshake or a lost connection may have other causes, and only gets advice. */
export function withCertificateAdvice(
  error: unknown,
  request: HttpRequest,
  wasAsked: boolean | undefined,
): unknown {
  if (!(error instanceof NetworkError) || !takesCertificate(request)) return error;
  const code = systemCode(error.cause) ?? "";
  if (ALERT.test(code)) return refused(request);
  if (code.endsWith("ALERT_HANDSHAKE_FAILURE") || (wasAsked && error.code === "network_error")) {
    error.details.suggestsCertificate = true;
    // In the message, since a write that is in doubt has a fix of its own.
    error.message += request.tls?.clientCert
      ? "; the server may have refused the client certificate"
      : MAY_WANT_ONE;
  }
  return error;
}
