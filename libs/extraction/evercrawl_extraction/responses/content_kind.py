"""Whether a response is an HTML page. Shops misdeclare, so the body has a say."""

import re

from evercrawl_core.web.html_page import HtmlPage

_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body|meta|title|script|div|!--)", re.I)


def is_html(content_type: str, page: HtmlPage) -> bool:
    return "html" in content_type.partition(";")[0].lower() or bool(_HTML_START.match(page.text, 0, 4096))
