"""Keep secrets and local paths out of the ids, addresses and file names that a release carries.

No list of the names that a secret goes by is complete, so an address keeps only what is known to be harmless.
"""

import polars as pl

from pipeline.util.files import digest_value

# A query parameter that picks a page, with a value too short to be a credential.
LOCATOR = r"(?i)^(?:p|pg|page|paged|page_id|start|offset|id|v|cat|category|subject|quiz|test|lang)=[\w-]{1,15}$"
# Whatever precedes the last "@" before the path is a user's name and password.
ADDRESS = (
    r"^(?P<scheme>(?i)https?://)(?:[^/]*@)?(?P<host>[\w.-]+(?::\d+)?)(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#.*)?$"
)
CREDENTIAL = r"hf_[A-Za-z0-9]{20}|sk-[\w-]{20}|gh[pousr]_\w{20}|eyJ[\w-]{10,}\.|(?i:/(?:token|key|auth|secret)[/=])"
# Text that looks drawn at random: it keeps changing between small letters, capitals and digits.
RANDOM = (
    r"(?:[A-Za-z0-9_-]{0,4}(?:[a-z][A-Z]|[A-Za-z][0-9]|[0-9][A-Za-z])){5}"
    r"|(?i:[0-9a-f]{24}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3})"
)
# On these hosts, whoever has a file's address can open the file, and often change it.
SHARING_HOST = (
    r"(?i)(?:^|\.)(?:(?:docs|drive|script|sites)\.google\.com|googleusercontent\.com|forms\.gle|goo\.gl|bit\.ly|t\.me"
    r"|tinyurl\.com|dropbox(?:usercontent)?\.com|box\.com|1drv\.ms|(?:onedrive\.live|sharepoint|forms\.office)\.com"
    r"|disk\.yandex\.\w+|yadi\.sk|cloud\.mail\.ru|mega\.nz|notion\.(?:so|site)|airtable\.com|pan\.baidu\.com)(?::\d+)?$"
)
PRIVATE_ID = "|".join(
    [
        # A path: from the root, a home folder or a drive, or one that climbs out of its folder.
        r"^[^:]*:\s*(?:[/~]|[A-Za-z]:/|(?i:file:))|\\|(?:[:/]|^)\.\.?/|[:/](?i:home|users)/",
        # A password, a query or an email address.
        r"://.*[@;]|[?&#;][\w.-]+=|\w@[\w-]+\.\w",
        # What a terminal would obey, or a reader would not see. Persian and Indic words need their joiners.
        r"[\p{Cc}\p{Zl}\p{Zp}[\p{Cf}--[\u200c\u200d]]]",
        CREDENTIAL,
    ]
)


def clean_urls(urls: pl.Series) -> pl.Series:
    """Each address as it may be published. Anything but a web address becomes null."""
    path, query = pl.col("path").fill_null(""), pl.col("query").fill_null("")
    kept = query.str.split("&").list.filter(pl.element().str.contains(LOCATOR)).list.join("&")
    # ";jsessionid=…" is part of the path, and not of the query.
    rest = path.str.replace_all(";[^/]*", "") + pl.when(kept != "").then("?" + kept).otherwise(pl.lit(""))
    secret = rest.str.contains(RANDOM) | pl.col("host").str.contains(SHARING_HOST)
    safe = (
        pl.col("scheme")
        + pl.col("host")
        + pl.when(secret | path.str.contains(CREDENTIAL)).then(pl.lit("/")).otherwise(rest)
    )
    distinct = urls.drop_nulls().unique()
    cleaned = distinct.str.extract_groups(ADDRESS).struct.unnest().select(safe).to_series()
    return urls.replace_strict(distinct, cleaned, default=None, return_dtype=pl.String)


def clean_file_name(name: pl.Expr) -> pl.Expr:
    """A document's name without its folders, or the query of the address that it came from."""
    return name.str.replace(r"(?s)[?#;][\w.-]+=.*", "").str.replace_all(r"(?s)^.*[/\\]|\p{Cc}", "")


def mask_ids(copies: pl.DataFrame) -> pl.DataFrame:
    """A source may number its rows by path or by address. Such an `item_id` becomes a hash of itself."""
    ids = copies["item_id"]
    addresses = ids.str.extract(r"(?is)(https?://.*)")
    has_secret = addresses.is_not_null() & addresses.ne_missing(clean_urls(addresses))
    private = ids.filter(ids.str.contains(PRIVATE_ID) | has_secret).unique()
    masks = {id_: f"{id_.partition(':')[0]}:{digest_value(id_)[:16]}" for id_ in private}
    return copies.with_columns(pl.col("item_id").replace(masks))
