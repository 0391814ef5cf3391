"""Recognises a page that stands in front of the content: a bot challenge or a login form.

A wall says little. So a page with text of its own is never one, whatever it talks about.
"""

import re
from typing import Literal

from webwelld.extract.blocks import Block, Element, Layout
from webwelld.extract.landmarks import Landmarks
from webwelld.extract.shells import PLENTY_CHARS, shown_size

# What the protection services put in their interstitials, and not in the pages that they guard.
_VENDOR_ID = re.compile(
    r"challenge-(?:form|running|stage|error-text|body-text)|cf-(?:challenge-running|please-wait)"
    r"|cf-browser-verification|px-captcha|anubis_challenge|sec-if-cpt-container|ddg-captcha"
)
_VENDOR_CODE = re.compile(
    r"_cf_chl_opt|/orchestrate/(?:chl_page|managed|jsch|captcha)|captcha-delivery\.com"
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|gokuProps|/errors/validateCaptcha"
    r"|sucuri_cloudproxy_js|\.well-known/(?:ddos-guard/js-challenge|sgcaptcha)|/_fs-ch-"
)
_WIDGET = re.compile(r"captcha|turnstile|anomaly-modal", re.IGNORECASE)
_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|pardon our interruption"
    r"|(?:are you|making sure you(?:'|’| a)re not) an? (?:robot|bot|human)|robot or human"
    r"|(?:human|bot|browser) (?:verification|check)|robot check|ddos-guard|client challenge"
    r"|(?:vercel )?security checkpoint|checking your browser|verify(?:ing)? (?:that )?you are human"
    r"|access to this page has been denied)\W*(?:[|–-].*)?",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re|’re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)"
    r"|checking (?:your browser before|if the site connection is secure)"
    r"|unusual traffic from your|enable javascript and cookies to continue"
    r"|complete the (?:security check|captcha|following challenge)|you have been blocked"
    r"|the requested url was rejected"
    r"|you don't have permission to access .{0,300} reference #",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|anmeld|einloggen|connexion|se connecter|iniciar sesi|accedi"
    r"|inloggen|entrar|вход|войти|ログイン|登录|登入|로그인",
    re.IGNORECASE,
)
_ABOUT_ACCOUNT = re.compile(r"passwor[dt]|\baccount\b|welcome back", re.IGNORECASE)
_SIGN_IN_TITLE = re.compile(r"(?:log|sign) ?in(?: to .*| [|–·-] .*)?", re.IGNORECASE)
_MUST_SIGN_IN = re.compile(
    r"(?:log|sign) ?in to (?:continue|view|see|read|access)|(?:login|sign-in) required"
    r"|(?:must|need to) (?:be (?:logged|signed)|log|sign)[ -]?in to (?:continue|view|see|read)",
    re.IGNORECASE,
)


def wall_of(
    root: Element, layout: Layout, shown: list[Block], title: str
) -> Literal["challenge", "login"] | None:
    """`shown` are the page's own blocks, and `title` its `<title>`."""
    size = shown_size(shown)
    if size > PLENTY_CHARS or sum(len(block.text) for block in shown) > 2 * PLENTY_CHARS:
        return None
    if any(block.kind == "code" for block in shown):
        return None
    headings = [title, *[block.text for block in shown if block.level][:2]]
    text = " ".join(block.text for block in shown)
    if _is_challenge(root, layout, headings, text):
        return "challenge"
    return "login" if _is_login(layout, shown, headings, text) else None


def _is_challenge(root: Element, layout: Layout, headings: list[str], text: str) -> bool:
    vendor = False
    for element in root.iter("script", "iframe", "form"):
        code = "".join([element.get(name, "") for name in ("src", "action")])
        named = _VENDOR_ID.fullmatch(element.get("id", "")) and element.tag == "script"
        vendor = vendor or bool(named or _VENDOR_CODE.search(code + (element.text or "")[:5000]))
    named_so = any(map(_VENDOR_ID.fullmatch, layout.ids))
    titled = any(map(_TITLE.fullmatch, headings))
    demands = _DEMAND.search(text) is not None
    if (vendor and (titled or demands or len(text) < 500)) or (named_so and (titled or demands)):
        return True
    if titled and len(text) < (450 if demands else 150):
        return True
    # A contact form with a CAPTCHA asks the same, but has fields to fill in.
    fields = [
        element
        for _, element in layout.controls
        if element.tag == "textarea" or element.get("type") in ("email", "password")
    ]
    widget = any(map(_WIDGET.search, layout.classes + layout.ids))
    if fields:
        return False
    if widget:
        return titled or (demands and len(text) < 700) or (not text and "form" in layout.tags)
    return demands and len(text) < 300 and "article" not in layout.tags


def _is_login(layout: Layout, shown: list[Block], headings: list[str], text: str) -> bool:
    kinds = {node: element.get("type", "").lower() for node, element in layout.controls}
    passwords = [node for node, kind in kinds.items() if kind == "password"]
    # Some sites ask for the address first, and for the password on the next page.
    first_step = "email" in kinds.values() and any(map(_SIGN_IN_TITLE.fullmatch, headings[:2]))
    if not passwords and not first_step:
        return len(text) < 150 and any(map(_MUST_SIGN_IN.search, headings))
    form_of = layout.forms()
    # Some frameworks wrap the whole page in one form, so long texts count wherever they are.
    other = [
        block
        for block in shown
        if not _SIGN_IN.search(block.text[:200])
        and (not form_of[block.node] or len(block.text) > 150)
    ]
    if any(_SIGN_IN.search(heading) for heading in headings[:2]) or _MUST_SIGN_IN.search(text):
        return shown_size(other) < 250
    landmarks = Landmarks(layout)
    # A lone field is no login, and a box in the site's banner stands in front of nothing.
    if len(kinds) < 2 or (other and all(landmarks.holds(form_of[node]) for node in passwords)):
        return False
    unrelated = [b for b in other if len(b.text) > 100 or not _ABOUT_ACCOUNT.search(b.text)]
    return sum(len(block.text) for block in unrelated) < 30
