"""Joins the rooms: prepare evidence, then execute, export and archive each cohort."""
