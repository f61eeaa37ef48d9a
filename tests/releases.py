"""Read a release as its users do."""


def load_configs(folder, cache):
    """Config -> split -> rows, through `datasets`."""
    import datasets

    offline, datasets.config.HF_HUB_OFFLINE = datasets.config.HF_HUB_OFFLINE, True
    try:
        return {
            name: {
                split: rows.to_list()
                for split, rows in datasets.load_dataset(str(folder), name, cache_dir=cache).items()
            }
            for name in datasets.get_dataset_config_names(str(folder))
        }
    finally:
        datasets.config.HF_HUB_OFFLINE = offline
