-- A category's key changes when a product enters or leaves it. '/' stands for no category.

CREATE TRIGGER IF NOT EXISTS levee_product_inserted_v1 AFTER INSERT ON products FOR EACH ROW
BEGIN
  CALL levee_capture_v1('product', NEW.id);
  CALL levee_capture_v1('category', COALESCE(NULLIF(NEW.category, ''), '/'));
END//

CREATE TRIGGER IF NOT EXISTS levee_product_deleted_v1 AFTER DELETE ON products FOR EACH ROW
BEGIN
  CALL levee_capture_v1('product', OLD.id);
  CALL levee_capture_v1('category', COALESCE(NULLIF(OLD.category, ''), '/'));
END//

CREATE TRIGGER IF NOT EXISTS levee_product_updated_v1 AFTER UPDATE ON products FOR EACH ROW
BEGIN
  CALL levee_capture_v1('product', NEW.id);
  IF NEW.id <> OLD.id OR NOT NEW.category <=> OLD.category THEN
    IF NEW.id <> OLD.id THEN CALL levee_capture_v1('product', OLD.id); END IF;
    CALL levee_capture_v1('category', COALESCE(NULLIF(NEW.category, ''), '/'));
    CALL levee_capture_v1('category', COALESCE(NULLIF(OLD.category, ''), '/'));
  END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_user_inserted_v1 AFTER INSERT ON users FOR EACH ROW
  CALL levee_capture_v1('user', NEW.id)//

CREATE TRIGGER IF NOT EXISTS levee_user_deleted_v1 AFTER DELETE ON users FOR EACH ROW
  CALL levee_capture_v1('user', OLD.id)//

CREATE TRIGGER IF NOT EXISTS levee_user_updated_v1 AFTER UPDATE ON users FOR EACH ROW
BEGIN
  CALL levee_capture_v1('user', NEW.id);
  IF NEW.id <> OLD.id THEN CALL levee_capture_v1('user', OLD.id); END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_stock_inserted_v1 AFTER INSERT ON inventory FOR EACH ROW
  CALL levee_capture_v1('stock', NEW.product_id)//

CREATE TRIGGER IF NOT EXISTS levee_stock_deleted_v1 AFTER DELETE ON inventory FOR EACH ROW
  CALL levee_capture_v1('stock', OLD.product_id)//

CREATE TRIGGER IF NOT EXISTS levee_stock_updated_v1 AFTER UPDATE ON inventory FOR EACH ROW
BEGIN
  CALL levee_capture_v1('stock', NEW.product_id);
  IF NEW.product_id <> OLD.product_id THEN CALL levee_capture_v1('stock', OLD.product_id); END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_slot_inserted_v1 AFTER INSERT ON deal_slots FOR EACH ROW
  CALL levee_capture_v1('slot', NEW.starts_at)//

CREATE TRIGGER IF NOT EXISTS levee_slot_deleted_v1 AFTER DELETE ON deal_slots FOR EACH ROW
  CALL levee_capture_v1('slot', OLD.starts_at)//

CREATE TRIGGER IF NOT EXISTS levee_slot_updated_v1 AFTER UPDATE ON deal_slots FOR EACH ROW
  CALL levee_capture_v1('slot', NEW.starts_at)//

CREATE TRIGGER IF NOT EXISTS levee_sale_inserted_v1 AFTER INSERT ON deal_sales FOR EACH ROW
  CALL levee_capture_v1('sale', NEW.product_id)//

CREATE TRIGGER IF NOT EXISTS levee_sale_updated_v1 AFTER UPDATE ON deal_sales FOR EACH ROW
  CALL levee_capture_v1('sale', NEW.product_id)//
