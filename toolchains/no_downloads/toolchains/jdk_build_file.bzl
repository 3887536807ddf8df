"""Sylvite has no Java."""

JDK_BUILD_TEMPLATE = ""
