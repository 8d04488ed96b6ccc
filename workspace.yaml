load_from:
  - python_module:
      module_name: memory_assets.definitions
