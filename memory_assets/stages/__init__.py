"""The stages from source files to facets, as plain functions of a store and a set of days."""
