"""Recognise options whose meaning depends on the other options."""

import polars as pl

from schemas.profile import Profile


def is_none_of_these(option: pl.Expr, profile: Profile) -> pl.Expr:
    return option.str.contains("(?i)کوئی (بھی )?نہیں|none of|ни один|ешқайсысы")


def is_catch_all(option: pl.Expr, profile: Profile) -> pl.Expr:
    return is_none_of_these(option, profile) | option.str.contains("(?i)تمام|all of|все перечисл|барлығы")


def names_other_options(option: pl.Expr, profile: Profile) -> pl.Expr:
    return option.str.contains("(?i)دونوں|both|оба|екеуі")
