def publish(store):
    pass
